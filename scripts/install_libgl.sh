#!/bin/sh
# MediaPipe's OpenCV needs two system libraries that a bare Linux server or container lacks.
.venv/bin/python -c 'import cv2' 2>&1 | grep -q 'cannot open shared object' || exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq && apt-get install -y -qq libgl1 libglib2.0-0 >/dev/null
else
    echo "To read video, install libGL and GLib, for example: sudo apt-get install libgl1 libglib2.0-0" >&2
fi
