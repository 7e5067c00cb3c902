"""The encrypted records. `clinic.Records` is the way in; `entries` holds what comes out."""
