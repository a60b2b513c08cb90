"""What a report says, as the blocks of `document`. Nothing here knows a format."""
