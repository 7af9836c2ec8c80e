"""Price a log's cash-out offers, and score its accounts. Not named `audit`, which is the public function."""
