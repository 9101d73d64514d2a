"""Tables, figures and the methods paragraph."""
