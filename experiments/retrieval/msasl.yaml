# The same baseline on MS-ASL.
extends: retrieval/wlasl
data:
  class_path: spoken2sign.datamodules.MsAsl
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/msasl
    batch_size: 4
    workers: 2
