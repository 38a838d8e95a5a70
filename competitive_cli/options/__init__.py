"""Every option, declared once: its flag, help, range, default and key in saved files."""
