apiVersion: v2
name: ingest
description: A chart whose default values pin an old digest.
version: 0.1.0
