"""Published experiments that dacap can run from end to end."""
