collectors:
  nvidia-gpu: {optional: true}
