collectors:
  nvidia-gpu: {}
