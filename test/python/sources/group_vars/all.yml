rank: file for all
