"""Opening files, whatever they hold: text, tables, workbooks, JSON and archives."""
