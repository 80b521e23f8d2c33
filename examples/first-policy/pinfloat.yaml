images: [{match: "ghcr.io/acme/**", mode: pin}]
jobs: [{select: {name: "report-*"}, ttlSecondsAfterFinished: 7d}]
