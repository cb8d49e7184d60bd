"""Which genes differ, and what does each decision do to them?"""
