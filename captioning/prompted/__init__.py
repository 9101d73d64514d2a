"""Asking a pretrained model about a video, through transformers or an endpoint. No Django."""
