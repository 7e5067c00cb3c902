"""The encrypted database and files, their keys and their schema. Nothing here knows of rights."""
