apiVersion: v2
name: ml
description: A training Job whose image repository has no default.
version: 0.1.0
