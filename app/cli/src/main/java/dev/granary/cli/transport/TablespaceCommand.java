package dev.granary.cli.transport;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tablespace",
        description = "Export read-only tablespaces as a bundle, or import one.",
        subcommands = {TablespaceCommand.Export.class, TablespaceCommand.Import.class},
        footer = {TablespaceCommand.EXPORT, TablespaceCommand.IMPORT})
public final class TablespaceCommand {
    static final String EXPORT = "  granary tablespace export --data ./warehouse ts_q1 ts_q1_ix --to ./bundles/q1";
    static final String IMPORT = "  granary tablespace import --data ./other --from ./bundles/q1";

    @Command(
            name = "export",
            description = "Copy read-only tablespaces, with their tables, to a bundle.",
            customSynopsis = "granary tablespace export (--data DIR | --url URL) TABLESPACE... --to PLACE",
            footer = {EXPORT, "  granary tablespace export --url http://localhost:8080 ts_q1 --to s3://vault/q1"})
    static final class Export extends TransportCommand implements Callable<Integer> {
        @Parameters(arity = "1..*", paramLabel = "TABLESPACE", description = "A self-contained set.")
        List<String> tablespaces = new ArrayList<>();

        @Option(names = "--to", required = true, paramLabel = "PLACE", description = "An empty folder or s3://...")
        String to = "";

        @Option(
                names = "--skip-constraints",
                description = "Allow foreign keys that leave the set, which import drops.")
        boolean skipConstraints;

        @Override
        public Integer call() throws IOException {
            target.requireWarehouse();
            return run(
                    "export",
                    "to",
                    to,
                    Map.of("tablespaces", tablespaces, "skipConstraints", skipConstraints),
                    "Exported");
        }
    }

    @Command(
            name = "import",
            description = "Attach a bundle's tablespaces and tables, in one commit.",
            customSynopsis = "granary tablespace import (--data DIR | --url URL) --from PLACE [OPTIONS]",
            footer = {IMPORT, IMPORT + " --rename-table sales:sales_q1"})
    static final class Import extends AttachCommand {}
}
