"""The kinds of job. Each module is named after its kind, and holds its request, plan and result.

Whatever reads a job's record imports its kind's module. So a module imports its steps, which load
OpenCV and the like, only when it is asked for a plan.
"""
