package nodesize

func plus(a, b Resources) Resources {
	return Resources{
		CPUMilli:              a.CPUMilli + b.CPUMilli,
		MemoryBytes:           a.MemoryBytes + b.MemoryBytes,
		EphemeralStorageBytes: a.EphemeralStorageBytes + b.EphemeralStorageBytes,
	}
}

func minus(a, b Resources) Resources {
	return plus(a, Resources{CPUMilli: -b.CPUMilli, MemoryBytes: -b.MemoryBytes, EphemeralStorageBytes: -b.EphemeralStorageBytes})
}
