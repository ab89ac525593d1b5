package dev.granary.cli.load;

import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Target;
import dev.granary.cli.terminal.ProgressBar;
import dev.granary.cli.terminal.Text;
import dev.granary.client.GranaryClient;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "load",
        description = "Load CSV or Parquet files into a table: all of their rows, or none.",
        customSynopsis = "granary load (--data DIR | --url URL) [OPTIONS] TABLE FILE...",
        footer = {
            "  granary load --data ./warehouse sales 2024.csv 2025.parquet",
            "  granary load --url http://localhost:8080 --delimiter ';' --date-format DD.MM.YYYY sales de.csv",
            "  zstdcat sales.csv.zst | granary load --url http://localhost:8080 sales -"
        })
public final class LoadCommand implements Callable<Integer> {
    private static final Path STANDARD_INPUT = Path.of("-");

    @Spec
    @Nullable
    CommandSpec spec;

    @Mixin
    Target target = new Target();

    @Parameters(index = "0", paramLabel = "TABLE", description = "A table that exists, named as in SQL.")
    String table = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "FILE", description = "A file, or - for standard input.")
    List<Path> files = new ArrayList<>();

    private final List<String> notes = new ArrayList<>();

    /** By the server's names for them. The server checks their values. */
    private final Map<String, String> options = new LinkedHashMap<>();

    @Option(
            names = "--no-header",
            order = 1,
            description = "The first record is data, in the order of the table's columns.")
    void noHeader(boolean given) {
        pass("header", given ? "false" : null);
    }

    @Option(
            names = "--skip",
            order = 2,
            paramLabel = "N",
            description = "Pass over this many lines first (default: up to the header).")
    void skip(@Nullable String lines) {
        pass("skip", lines);
    }

    @Option(
            names = "--delimiter",
            order = 3,
            paramLabel = "C",
            description = "One character, or tab (default: as in the file).")
    void delimiter(@Nullable String character) {
        pass("delimiter", character);
    }

    @Option(
            names = "--encoding",
            order = 4,
            paramLabel = "NAME",
            description = "Such as windows-1252 (default: UTF-8).")
    void encoding(@Nullable String name) {
        pass("encoding", name);
    }

    @Option(
            names = "--date-format",
            order = 5,
            paramLabel = "MODEL",
            description = "Such as DD-MON-YYYY (default: any spelling with one meaning).")
    void dateFormat(@Nullable String model) {
        pass("dateFormat", model);
    }

    @Option(
            names = "--decimal",
            order = 6,
            paramLabel = "C",
            description = "The decimal separator, . or , (default: as in the file).")
    void decimal(@Nullable String separator) {
        pass("decimal", separator);
    }

    @Option(names = "--null", order = 7, paramLabel = "TEXT", description = "An unquoted field that means NULL.")
    void nullText(@Nullable String text) {
        pass("null", text);
    }

    @Option(names = "--round", order = 8, description = "Round numbers that have more decimals than their column.")
    void round(boolean given) {
        pass("round", given ? "true" : null);
    }

    @Option(names = "--thousands", order = 6, paramLabel = "C", description = "The sign that groups digits, . or ,")
    void thousands(@Nullable String separator) {
        pass("thousands", separator);
    }

    @Option(
            names = "--ignore",
            order = 9,
            paramLabel = "NAMES",
            description = "Columns of the file to leave out, as in a,b.")
    void ignore(@Nullable String names) {
        pass("ignore", names);
    }

    @Option(
            names = "--empty-rows",
            order = 10,
            paramLabel = "skip|keep",
            description = "For rows of delimiters alone (default: skip).")
    void emptyRows(@Nullable String choice) {
        pass("emptyRows", choice);
    }

    @Option(
            names = "--totals",
            order = 11,
            paramLabel = "skip|keep",
            description = "For a last row of totals (default: an error).")
    void totals(@Nullable String choice) {
        pass("totals", choice);
    }

    @Option(names = "--trim", order = 8, description = "Drop the blanks around text that is not in quotes.")
    void trim(boolean given) {
        pass("trim", given ? "true" : null);
    }

    private void pass(String name, @Nullable String value) {
        if (value != null) {
            options.put(name, value);
        }
    }

    @Override
    public Integer call() throws IOException {
        long totalBytes = totalBytes();
        target.requireWarehouse();
        try (Cleanup cleanup = new Cleanup()) {
            GranaryClient session =
                    target.connect(Objects.requireNonNull(spec), cleanup).openSession();
            cleanup.add(session::close);
            long start = System.nanoTime();
            long rows = 0;
            try (ProgressBar progress = new ProgressBar(totalBytes)) {
                for (Path file : files) {
                    rows += send(file, session, progress);
                }
                // Ctrl-C also ends the program that fills a pipe, and its cut output looks like a whole file.
                if (Cleanup.isExiting()) {
                    return 1;
                }
                session.commit();
            }
            notes.forEach(note -> System.err.println(Text.printable(note)));
            String time = Text.time(Duration.ofNanos(System.nanoTime() - start));
            System.out.println(
                    "Loaded %s into %s in %s".formatted(Text.count(rows, "row"), Text.printable(table), time));
            return 0;
        }
    }

    private long send(Path file, GranaryClient session, ProgressBar progress) throws IOException {
        boolean piped = file.equals(STANDARD_INPUT);
        String name = piped ? "standard input" : file.toString();
        progress.label(name);
        try (InputStream content = progress.following(piped ? System.in : Files.newInputStream(file))) {
            return session.load(table, name, content, options, notes::add, new Cancellation());
        }
    }

    /** 0 if a file is a pipe. A missing file fails here, before any is sent. */
    private long totalBytes() throws IOException {
        long total = 0;
        boolean known = !files.contains(STANDARD_INPUT);
        for (Path file : files) {
            if (!file.equals(STANDARD_INPUT)) {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                if (attributes.isDirectory()) {
                    throw new GranaryException(ErrorCode.INVALID_FILE, file + " is a folder; name the files in it");
                }
                known &= attributes.isRegularFile();
                total += attributes.size();
            }
        }
        return known ? total : 0;
    }
}
