import pytest

from pipeline.support.messages import redact


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("to s3://KEY:se/cr@et@bucket/run?region=x&session_token=abc now", "to s3://bucket/run?region=x now"),
        ("abfs://data@acct.dfs.core.windows.net/run?sv=1&sig=abc", "abfs://data@acct.dfs.core.windows.net/run"),
        ("http://user:password@head:8265", "http://head:8265"),
        ("s3://bucket/bob@corp.com/day1", "s3://bucket/bob@corp.com/day1"),
        ("/home/a@b/run?", "/home/a@b/run?"),
    ],
)
def test_credentials_are_taken_out_of_messages(text, shown):
    assert redact(text) == shown
