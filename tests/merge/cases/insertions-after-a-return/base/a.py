def run(job):
    print(job)
