"""The metrics that ask a pretrained model about each caption. Nothing loads until one is asked."""
