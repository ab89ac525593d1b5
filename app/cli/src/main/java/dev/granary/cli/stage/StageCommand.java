package dev.granary.cli.stage;

import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Target;
import dev.granary.cli.terminal.Output;
import dev.granary.cli.terminal.ProgressBar;
import dev.granary.cli.terminal.Text;
import dev.granary.client.StagingClient;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "stage",
        description = "Put, list, get or delete files in the directory STAGING, for external tables.",
        customSynopsis = "granary stage (put FILE... | list | get NAME | delete NAME...) (--data DIR | --url URL)",
        footer = {
            "  granary stage put --url http://localhost:8080 jan.csv feb.csv.gz",
            "  granary stage get --url http://localhost:8080 claims.bad --as rejected.csv",
            "  granary stage delete --url http://localhost:8080 jan.csv"
        })
public final class StageCommand implements Callable<Integer> {
    private static final String STANDARD_STREAM = "-";

    enum Action {
        PUT,
        LIST,
        GET,
        DELETE
    }

    @Spec
    @Nullable
    CommandSpec spec;

    @Mixin
    Target target = new Target();

    @Parameters(index = "0", paramLabel = "ACTION", description = "put, list, get or delete.")
    Action action = Action.LIST;

    @Parameters(
            index = "1..*",
            paramLabel = "FILE",
            description = "Local files to put, or - for standard input; or staged names.")
    List<String> files = new ArrayList<>();

    @Option(
            names = "--as",
            paramLabel = "NAME",
            description =
                    "The staged name of the one file to put; or the local file to get into (default: standard output).")
    @Nullable
    String as;

    @Override
    public Integer call() throws IOException {
        requireUsage();
        if (action != Action.PUT) {
            target.requireWarehouse();
        }
        try (Cleanup cleanup = new Cleanup()) {
            StagingClient staging = new StagingClient(target.connect(Objects.requireNonNull(spec), cleanup));
            switch (action) {
                case PUT -> {
                    for (String file : files) {
                        put(staging, file);
                    }
                }
                case LIST -> list(staging);
                case GET -> get(staging, files.get(0));
                case DELETE -> files.forEach(staging::delete);
            }
            return 0;
        }
    }

    private void requireUsage() {
        String fault = null;
        if (files.isEmpty() != (action == Action.LIST)) {
            fault = files.isEmpty() ? "Name a file" : "list takes no files";
        } else if (action == Action.GET && files.size() > 1) {
            fault = "get takes one name";
        } else if (as != null && (files.size() != 1 || action == Action.DELETE)) {
            fault = "--as goes with put or get of one file";
        } else if (action == Action.PUT && as == null && files.contains(STANDARD_STREAM)) {
            fault = "Standard input needs a name, given with --as";
        } else if (action == Action.PUT
                && files.stream().map(StageCommand::nameOf).distinct().count() < files.size()) {
            fault = "Two of the files have the same name; put them one at a time, with --as";
        }
        if (fault != null) {
            throw new ParameterException(Objects.requireNonNull(spec).commandLine(), fault);
        }
    }

    private static String nameOf(String file) {
        return String.valueOf(Path.of(file).getFileName());
    }

    private void put(StagingClient staging, String file) throws IOException {
        boolean piped = file.equals(STANDARD_STREAM);
        StagingClient.Entry entry;
        try (ProgressBar progress = new ProgressBar(piped ? 0 : Files.size(Path.of(file)));
                InputStream content = progress.following(piped ? System.in : Files.newInputStream(Path.of(file)))) {
            progress.label(file);
            entry = staging.put(as != null ? as : nameOf(file), content);
        }
        System.out.println("Staged %s (%s)".formatted(Text.printable(entry.name()), Text.bytes(entry.bytes())));
    }

    private static void list(StagingClient staging) {
        Output out = Output.standard();
        for (StagingClient.Entry entry : staging.list()) {
            out.line(String.format(
                    Locale.ROOT, "%14d  %-24s  %s", entry.bytes(), entry.uploaded(), Text.printable(entry.name())));
        }
        out.flush();
    }

    /** A local file appears only once it is whole, and never in the place of another. */
    private void get(StagingClient staging, String name) throws IOException {
        if (as == null || as.equals(STANDARD_STREAM)) {
            staging.get(name, new FileOutputStream(FileDescriptor.out));
            return;
        }
        Path file = Path.of(as).toAbsolutePath();
        if (Files.exists(file)) {
            throw new FileAlreadyExistsException(as);
        }
        Path partial = file.resolveSibling(".granary-" + UUID.randomUUID());
        try {
            try (OutputStream content = Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW)) {
                staging.get(name, content);
            }
            Files.move(partial, file);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
