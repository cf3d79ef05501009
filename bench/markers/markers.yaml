collectors:
  markers: {}
