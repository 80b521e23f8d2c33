apiVersion: v1
name: pinfloat
version: 0.0.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
    - os: windows
      command: ${HELM_PLUGIN_DIR}\pinfloat.exe
      args: [--helm4-plugin]
    - command: ${HELM_PLUGIN_DIR}/pinfloat
      args: [--helm4-plugin]
