"""Files for the readers: sound, damaged and too large."""
