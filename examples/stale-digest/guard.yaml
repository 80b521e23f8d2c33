# A layer over pinfloat.yaml. With `pinfloat guard | kubectl apply -f -`, the
# cluster refuses an upgrade that skips pinfloat and would bring the old digest back.
guard: true
