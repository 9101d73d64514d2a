"""A caption as text: its words and sentences, how it is shown, and the marks made on it."""
