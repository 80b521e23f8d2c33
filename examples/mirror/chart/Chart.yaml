apiVersion: v2
name: operator
description: An operator with images in a container, a flag, a variable, a ConfigMap and a custom resource.
version: 0.1.0
