//! Files in and out: tables, RDF, preference files, dumps and SQL.
