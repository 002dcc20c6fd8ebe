"""What is being linked: a file for each job, with its columns, its prior over clusters and its flags."""
