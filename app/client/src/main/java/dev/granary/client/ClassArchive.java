package dev.granary.client;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * A file of classes that are already parsed and verified, which halves the time that a JVM takes to start. It is made
 * from the list of those that an earlier run loaded. The JVM ignores one that does not match its jars or its checksum.
 */
public record ClassArchive(Path file) {
    private static final Duration LIFE = Duration.ofDays(30);

    /** Given the archive, the list and the command. The archive keeps the time of its claim, which tells which jars it can have seen. */
    private static final String IN_THE_BACKGROUND = """
            list=$1; shift
            (trap '' HUP INT; nice -n 5 "$@" && touch -r "$0" "$0.draft" && mv -f "$0.draft" "$0"; rm -f "$list" "$0.draft") &
            """;

    /** An empty file says that the archive is being made, or could not be. */
    boolean isClaimed() {
        return Files.exists(file);
    }

    List<String> flagsToUse() {
        return file.toFile().length() == 0
                ? List.of()
                : List.of("-XX:SharedArchiveFile=" + file, "-XX:+VerifySharedSpaces");
    }

    /**
     * Starts a process in the background that makes the archive, unless another has. Either way the list is deleted.
     *
     * @param flags those of the JVMs that will use it
     */
    public void makeFrom(Path list, String classPath, List<String> flags) {
        try {
            Files.createFile(file);
            Path usable = Files.write(Path.of(file + ".list"), usableLines(list));
            deleteOldNeighbours();
            List<String> command = new ArrayList<>(List.of(
                    "/bin/sh",
                    "-c",
                    IN_THE_BACKGROUND,
                    file.toString(),
                    usable.toString(),
                    Folders.java().toString()));
            command.addAll(flags);
            command.addAll(List.of(
                    "-Xshare:dump", "-XX:SharedClassListFile=" + usable, "-XX:SharedArchiveFile=" + file + ".draft"));
            ProcessBuilder maker = new ProcessBuilder(command)
                    .directory(file.resolveSibling(".").toFile())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectErrorStream(true);
            // It outlives the command, and has no use for its password or token.
            maker.environment().keySet().removeIf(name -> name.startsWith("GRANARY_"));
            maker.environment().put("CLASSPATH", classPath);
            maker.start();
        } catch (IOException takenOrUnwritable) {
            // Starts are only slower without it.
        }
        list.toFile().delete();
    }

    /** Picocli's classes are too old to be linked ahead, and would be left out if a line asked for that. */
    private static List<String> usableLines(Path list) throws IOException {
        String text = Files.readString(list);
        // A JVM that was killed may have cut its last line.
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> !line.startsWith("@") || !line.contains("picocli"))
                .filter(line -> !line.contains(" source: "))
                .toList();
    }

    /** Nothing else removes those of versions that are gone. One that is still wanted is made again. */
    private void deleteOldNeighbours() throws IOException {
        long oldest = Instant.now().minus(LIFE).toEpochMilli();
        try (DirectoryStream<Path> neighbours = Files.newDirectoryStream(file.resolveSibling("."), "*.jsa*")) {
            for (Path neighbour : neighbours) {
                if (neighbour.toFile().lastModified() < oldest) {
                    Files.deleteIfExists(neighbour);
                }
            }
        }
    }
}
