"""Tables as people and spreadsheets save them. What is ambiguous is refused, naming the cell."""
