instance_type = "m5.xlarge"
max_pods      = 110
