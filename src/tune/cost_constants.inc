// The constants of the cost model, as CONSTANT(name, value). tools/fit_cost_model.cpp refits the values to timings.

// Instructions for one point: a level of a butterfly, a twiddle's product, a term of an odd radix, the carry, the square.
CONSTANT(fp64Level, 3.106)
CONSTANT(fp64Product, 3.647)
CONSTANT(fp64OddTerm, 0.8384)
CONSTANT(fp64Carry, 24.56)
CONSTANT(fp64Square, 3.369)
CONSTANT(narrowLevel, 1.769)
CONSTANT(narrowProduct, 10.55)
CONSTANT(narrowOddTerm, 3.46)
CONSTANT(narrowCarry, 62.63)
CONSTANT(narrowSquare, 18.64)
CONSTANT(wideLevel, 9.654)
CONSTANT(wideProduct, 51.23)
CONSTANT(wideOddTerm, 25.94)
CONSTANT(wideCarry, 102.4)
CONSTANT(wideSquare, 110.1)
CONSTANT(exchangeInstructions, 5.908)
CONSTANT(middlePassWork, 1.556)

// Shares by which a stage is slower.
CONSTANT(conflictPenalty, 0.2042)
CONSTANT(swizzlePenalty, 0.007315)
CONSTANT(spillPenalty, 0.0102)
CONSTANT(crowdedPenalty, 0.1514)
CONSTANT(longCodePenalty, 0.4076)
CONSTANT(longCarryPenalty, 0.08227)
CONSTANT(noPtxPenalty, 0.08443)

// Registers beside those of the points.
CONSTANT(fp64Registers, 44.04)
CONSTANT(narrowRegisters, 39.14)
CONSTANT(wideRegisters, 80.33)
CONSTANT(carryRegisters, 20.07)
CONSTANT(fp64TwiddleRegisters, 0.1493)
CONSTANT(exactTwiddleRegisters, 0.9234)
CONSTANT(residentRegisters, 6.056)

// Cycles: for an instruction of a warp, of a unit that is full and of a lone group, and then latencies.
CONSTANT(cyclesPerInstruction, 0.5928)
CONSTANT(cyclesPerLoneInstruction, 2.53)
CONSTANT(roundLatency, 210.7)
CONSTANT(outerLatency, 134)
CONSTANT(shuttleLatency, 1636)
CONSTANT(barrierLatency, 1.698)
CONSTANT(tailJobLatency, 213.8)
CONSTANT(carryJobLatency, 219.2)
CONSTANT(pointLatency, 0.9068)
CONSTANT(groupStartLatency, 119)
CONSTANT(passLatency, 1638)
CONSTANT(launchLatency, 2309)
// Between passes of one wave, more for each group, and more without PRELOAD.
CONSTANT(oneWaveLatency, 300)
CONSTANT(oneWaveGroupLatency, 2.651)
CONSTANT(coldTablesLatency, 660)

// Powers of the norms by which work and latency, and then both and traffic, overlap.
CONSTANT(latencyOverlap, 1.249)
CONSTANT(memoryOverlap, 4.051)

// Of a pass's last wave of jobs.
CONSTANT(wholeWaveShare, 0.5081)
CONSTANT(raggedWaves, 0.2801)
CONSTANT(raggedLaunchWaves, 0.4469)
CONSTANT(sharedRaggedShare, 0.04361)

// Shares of what the probes measure that a pass gets, and what blocks of 64 bytes cost more.
CONSTANT(cacheRateShare, 1.429)
CONSTANT(memoryRateShare, 1.231)
CONSTANT(cacheShare, 0.4301)
CONSTANT(smallBlockPenalty, 0.5276)
CONSTANT(middlePassTraffic, 1.17)

// The tail pass of a batch: its product against a square, the registers for its arguments, and for a second operand as
// a share of the first; what a round of loads waits for, and its traffic against a squaring's.
CONSTANT(batchProduct, 1.075)
CONSTANT(batchRegisters, 53.49)
CONSTANT(batchOperandShare, 1.06)
CONSTANT(batchLatency, 1342)
CONSTANT(batchTraffic, 2.219)

// Likewise the tail passes of a point of P-1's stage 2, for each of its four carries, with their further registers,
// their latency against a squaring's, and what each 4096 points that a compute unit keeps cost more.
CONSTANT(termsProduct, 3.394)
CONSTANT(termsExactRegisters, 16.59)
CONSTANT(termsFp64Registers, 45.13)
CONSTANT(termsTraffic, 1.207)
CONSTANT(termsLatency, 1.144)
CONSTANT(termsKeptPenalty, 0.1258)
