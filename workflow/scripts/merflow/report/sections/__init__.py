"""One module a section of the report: what its template needs, picked from the tables."""
