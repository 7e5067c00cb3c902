"""Tables of patients, as clinics' spreadsheets save them."""
