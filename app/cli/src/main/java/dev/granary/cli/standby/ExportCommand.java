package dev.granary.cli.standby;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.GuardClient;
import dev.granary.model.guard.GuardCommand;
import dev.granary.model.guard.GuardStatus;
import dev.granary.model.guard.SetAsideCommit;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Write out the commits that this site set aside when it was replaced as the primary.",
        footer = "  granary standby export --url http://east:8080 --to ./lost --discard")
final class ExportCommand extends SiteCommand {
    @Option(
            names = "--to",
            paramLabel = "DIR",
            required = true,
            description = "A new folder, for commits.json and the added rows as Parquet.")
    Path folder = Path.of("");

    @Option(names = "--discard", description = "Then delete them from the site.")
    boolean discard;

    @Override
    GuardStatus run(GranaryClient site) throws IOException {
        GuardClient guard = new GuardClient(site);
        List<SetAsideCommit> commits = guard.setAside();
        Files.createDirectory(folder);
        for (SetAsideCommit commit : commits) {
            for (SetAsideCommit.File file : commit.files()) {
                // Parsing the id keeps the file inside the folder.
                String id = HexFormat.of()
                        .formatHex(HexFormat.of().parseHex(file.segment().segmentId()));
                try (OutputStream out = create(id + ".parquet")) {
                    guard.fetch(file, out);
                }
            }
        }
        try (OutputStream out = create("commits.json")) {
            new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(out, commits);
        }
        // The files' names too must be on disk before the site deletes its own.
        Folders.sync(folder);
        Folders.sync(folder.resolve(".."));
        System.out.println("Wrote %d commits to %s".formatted(commits.size(), folder));
        return discard ? guard.run(new GuardCommand.Discard(commits.size())) : guard.status();
    }

    private OutputStream create(String name) throws IOException {
        return Files.newOutputStream(
                folder.resolve(name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
    }
}
