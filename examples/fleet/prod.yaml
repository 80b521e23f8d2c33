lockFile: prod.lock
