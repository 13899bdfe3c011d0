level: file for the host
tie: file
