package dev.granary.coordinator.external;

import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.sql.external.AccessParameters;
import dev.granary.sql.external.FileNames;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Counts one read's records, holds it to its REJECT LIMIT, and writes its bad file and its log. */
final class Rejects implements AutoCloseable {
    /** Only a file that starts like this is replaced by a log. */
    private static final String LOG_MARK = "Granary external table log, version 1\n";

    private static final class FileCount {
        final String name;
        long skipped;
        long records;
        long rejected;

        FileCount(String name) {
            this.name = name;
        }
    }

    private final ExternalTable table;
    private final AccessParameters parameters;
    private final Folders folders;
    private final TempFolder temp;
    private final List<FileCount> files = new ArrayList<>();
    private final List<String> reasons = new ArrayList<>();
    private @Nullable Path badRecords;
    private long rejected;

    Rejects(ExternalTable table, AccessParameters parameters, Folders folders, TempFolder temp) {
        this.table = table;
        this.parameters = parameters;
        this.folders = folders;
        this.temp = temp;
    }

    /** Returns the file's index, for its tallies. */
    int startFile(String name) {
        files.add(new FileCount(name));
        return files.size() - 1;
    }

    /** Takes each file's tallies in their order. */
    void add(Tally tally) {
        FileCount file = files.get(tally.fileIndex);
        file.skipped += tally.skipped;
        long before = file.skipped + file.records;

        tally.reasons.stream()
                .limit(Tally.MAX_REASONS - reasons.size())
                .forEach(reason ->
                        reasons.add(file.name + ", record " + (before + reason.record() + 1) + reason.text()));
        file.records += tally.records;
        file.rejected += tally.rejected;
        rejected += tally.rejected;
        keep(tally.badRecords);
        if (rejected > table.rejectLimit()) {
            throw limitReached();
        } else if (tally.failure != null) {
            throw tally.failure.apply(before);
        }
    }

    private void keep(ByteArrayOutputStream records) {
        if (records.size() == 0 || !parameters.badFile().enabled()) {
            return;
        }
        try {
            badRecords = badRecords == null ? temp.newFile() : badRecords;
            Files.write(badRecords, records.toByteArray(), StandardOpenOption.APPEND);
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    private GranaryException limitReached() {
        String message = "External table %s rejects more records than its REJECT LIMIT of %d. The first is %s"
                .formatted(table.name(), table.rejectLimit(), reasons.get(0));
        try {
            write("Stopped at the REJECT LIMIT; later records were not read");
        } catch (GranaryException unwritten) {
            message += ". " + unwritten.getMessage();
        }
        return new GranaryException(ErrorCode.REJECT_LIMIT_REACHED, message);
    }

    void finish() {
        write("Read to the end");
    }

    private void write(String outcome) {
        String badFile = FileNames.badFile(table, parameters);
        if (badRecords != null) {
            Folder folder = folderOf(parameters.badFile());
            List<ExternalTable> readers = folders.tablesReading(folder, badFile);
            if (!readers.isEmpty()) {
                throw wouldReplace(
                        "bad file", badFile, "a LOCATION of " + readers.get(0).name());
            }
            folder.write(badFile, badRecords, true);
        }
        // Without a LOGFILE clause, a clean read writes nothing, and so works in a folder that is read-only.
        if (parameters.logFile().enabled()
                && (rejected > 0 || parameters.logFile().name() != null)) {
            writeLog(log(outcome, badRecords == null ? "none written" : badFile));
        }
    }

    private String log(String outcome, String badFile) {
        StringBuilder log = new StringBuilder(LOG_MARK);
        log.append("Table: %s\nTime: %s\nOutcome: %s\nBad file: %s\n\n"
                .formatted(table.name(), Instant.now().truncatedTo(ChronoUnit.SECONDS), outcome, badFile));
        reasons.forEach(reason -> log.append("Rejected ").append(reason).append('\n'));
        if (rejected > reasons.size()) {
            log.append("Rejected ").append(rejected - reasons.size()).append(" more\n");
        }
        FileCount total = new FileCount("Total");
        for (FileCount file : files) {
            log.append(line(file));
            total.skipped += file.skipped;
            total.records += file.records;
            total.rejected += file.rejected;
        }
        return log.append(line(total)).toString();
    }

    private static String line(FileCount count) {
        return "%s: %d skipped, %d read, %d loaded, %d rejected\n"
                .formatted(count.name, count.skipped, count.records, count.records - count.rejected, count.rejected);
    }

    private void writeLog(String text) {
        String name = FileNames.logFile(table, parameters);
        Folder folder = folderOf(parameters.logFile());
        try {
            if (folders.tablesReading(folder, name).contains(table) || (folder.has(name) && !isLog(folder, name))) {
                throw wouldReplace("log", name, "a data file");
            }
            Path content = temp.newFile();
            try {
                folder.write(name, Files.writeString(content, text), true);
            } finally {
                Files.delete(content);
            }
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    private static boolean isLog(Folder folder, String name) throws IOException {
        try (InputStream existing = folder.open(name)) {
            return new String(existing.readNBytes(LOG_MARK.length()), StandardCharsets.UTF_8).equals(LOG_MARK);
        }
    }

    private Folder folderOf(AccessParameters.Output output) {
        return folders.of(
                Objects.requireNonNullElse(output.directory(), table.defaultDirectory()), ObjectPrivilege.WRITE);
    }

    private GranaryException wouldReplace(String kind, String name, String what) {
        return new GranaryException(
                ErrorCode.FILE_EXISTS,
                "The %s of %s would replace %s, which is %s; rename one of the two"
                        .formatted(kind, table.name(), name, what));
    }

    @Override
    public void close() {
        if (badRecords != null) {
            TempFolder.delete(badRecords);
        }
    }
}
