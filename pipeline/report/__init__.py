"""Views for people. They read finished results and compute nothing new."""
