# Plain `snakemake` reads this. The profiles for schedulers are in workflow/profiles.
force-use-threads: true # jobs share one process, which loads the libraries and the compiled code once
