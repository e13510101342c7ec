"""Finding the uses of APIs in a user's own code, whether typed, quoted or scanned."""
