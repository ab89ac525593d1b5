package dev.granary.cli.bench;

import picocli.CommandLine.Command;

@Command(
        name = "bench",
        description = "Measure Granary beside other engines, and check its answers.",
        subcommands = {
            AllCommand.class,
            FunctionsCommand.class,
            FeedCommand.class,
            BackupBenchCommand.class,
            KeysCommand.class,
            MergeCommand.class,
            MiningCommand.class,
            ImportCommand.class,
            StandbyBenchCommand.class,
            TpchCommand.class,
            TpcdsCommand.class,
            TrinoCommand.class,
            SsbCommand.class,
            CubesCommand.class,
            GridCommand.class,
            CompressionCommand.class,
            PartitionsCommand.class,
            PoliciesCommand.class,
            SoakCommand.class,
            SpatialCommand.class,
            WorkloadCommand.class,
            FlightCommand.class
        },
        footer = {"  granary bench tpch --scale 1"})
public final class BenchCommand {}
