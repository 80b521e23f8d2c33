lockFile: staging.lock
