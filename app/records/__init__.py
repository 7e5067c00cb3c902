"""The encrypted records. `records.Records` is the way in; `entities` holds what comes out."""
