"""The audit of a picture that someone else drew: where does it differ from the data?"""
