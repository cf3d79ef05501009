collectors:
  nvidia-gpu: {pc_sampling: true}
