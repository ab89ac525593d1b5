package dev.granary.cli.transport;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "partition",
        description = "Archive a partition to a bundle, or bring one back.",
        subcommands = {PartitionCommand.Archive.class, PartitionCommand.Restore.class},
        footer = {PartitionCommand.ARCHIVE, PartitionCommand.RESTORE})
public final class PartitionCommand {
    static final String ARCHIVE = "  granary partition archive --data ./warehouse claims y24q1 --to ./archive/y24q1";
    static final String RESTORE = "  granary partition restore --data ./warehouse --from ./archive/y24q1";

    @Command(
            name = "archive",
            description = "Copy a partition or subpartition to a bundle, verify that, and drop the partition.",
            customSynopsis = "granary partition archive (--data DIR | --url URL) TABLE PARTITION --to PLACE",
            footer = {ARCHIVE})
    static final class Archive extends TransportCommand implements Callable<Integer> {
        @Parameters(index = "0", paramLabel = "TABLE", description = "As it is written in SQL.")
        String table = "";

        @Parameters(index = "1", paramLabel = "PARTITION", description = "A partition or a subpartition.")
        String partition = "";

        @Option(names = "--to", required = true, paramLabel = "PLACE", description = "An empty folder or s3://...")
        String to = "";

        @Override
        public Integer call() throws IOException {
            target.requireWarehouse();
            return run("archive", "to", to, Map.of("table", table, "partition", partition), "Archived");
        }
    }

    @Command(
            name = "restore",
            description = "Put an archived partition back in its table, which is created if it is missing.",
            customSynopsis = "granary partition restore (--data DIR | --url URL) --from PLACE [OPTIONS]",
            footer = {RESTORE, RESTORE + " --rename-table claims:old"})
    static final class Restore extends AttachCommand {}
}
