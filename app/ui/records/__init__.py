"""The pages of the records: the gate, today's list, patients and administration."""
