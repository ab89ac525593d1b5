package dev.granary.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Where one start of an app finds its classes. The all-in-one server, which commands start again and again, has its jars
 * on the JVM's own class path, since only from there can a {@link ClassArchive} serve them whole. The separate services
 * start as they do in a container.
 */
final class ServerClasses {
    private static final String QUARKUS_MAIN = "io.quarkus.bootstrap.runner.QuarkusEntryPoint";
    private static final String SERVER_MAIN = "dev.granary.app.server.ServerMain";

    /** An archive costs as much as several starts, so a build that is tried once or twice gets none. */
    private static final int STARTS_BEFORE_ARCHIVE = 3;

    private final List<Path> jars;
    private final String mainClass;
    private final List<String> flags = new ArrayList<>();
    private @Nullable Recording recording;

    private record Recording(ClassArchive archive, Path list) {}

    /** @param environment the server's, which names the user's cache folder */
    ServerClasses(App app, Path runner, Map<String, String> environment) throws IOException {
        jars = app == App.SERVER ? jarsBeside(runner) : List.of(runner);
        mainClass = app == App.SERVER ? SERVER_MAIN : QUARKUS_MAIN;
        if (app == App.SERVER) {
            flags.add("-Djava.util.logging.manager=org.jboss.logmanager.LogManager");
            try {
                chooseArchive(runner, environment);
            } catch (IOException | InvalidPathException noCacheFolder) {
                // The server only starts more slowly.
            }
        }
    }

    /** Those for the JVM, which the user's own may override. */
    List<String> flags() {
        return flags;
    }

    String classPath() {
        return joined(Stream.concat(jars.stream(), Stream.of(Folders.classPathOf(Tether.class))));
    }

    String mainClass() {
        return mainClass;
    }

    /** A server that never became ready has loaded too few classes to learn from. */
    synchronized void ended(boolean wasReady) {
        if (recording != null && wasReady) {
            recording.archive.makeFrom(recording.list, joined(jars.stream()), JvmFlags.of(MemoryBudget.parse("4g")));
        } else if (recording != null) {
            recording.list.toFile().delete();
        }
        recording = null;
    }

    private void chooseArchive(Path runner, Map<String, String> environment) throws IOException {
        Path folder = cacheFolder(environment);
        String installation = "server-" + digest(runner + " " + Folders.java()) + "-";
        String build = installation + digest(Runtime.version() + stampOf(jars)) + ".jsa";
        ClassArchive archive = new ClassArchive(folder.resolve(build));
        if (archive.isClaimed()) {
            flags.addAll(archive.flagsToUse());
            return;
        }
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, installation + "*")) {
            for (Path file : files) {
                if (!file.getFileName().toString().startsWith(build)) {
                    Files.deleteIfExists(file);
                }
            }
        }
        Path starts = Files.write(
                folder.resolve(build + ".starts"), new byte[1], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        if (Files.size(starts) >= STARTS_BEFORE_ARCHIVE) {
            Path list = Files.createTempFile(folder, build + ".", ".list");
            flags.add("-XX:DumpLoadedClassList=" + list);
            recording = new Recording(archive, list);
        }
    }

    /** An archive is code, so the folder must be this user's own. The launcher chooses the same one. */
    private static Path cacheFolder(Map<String, String> environment) throws IOException {
        String given = environment.getOrDefault("XDG_CACHE_HOME", "");
        Path caches = given.isEmpty() ? Path.of(environment.getOrDefault("HOME", ""), ".cache") : Path.of(given);
        Path folder = caches.resolve("granary");
        // The JVM would take a colon for the start of a second archive, and a percent sign for a pattern.
        if (folder.isAbsolute() && folder.toString().matches("[^:%]+")) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            if (Files.getOwner(folder).getName().equals(System.getProperty("user.name"))) {
                return folder;
            }
        }
        throw new AccessDeniedException(folder.toString());
    }

    /** Quarkus's own come first, since some of their classes replace those of libraries. */
    private static List<Path> jarsBeside(Path runner) throws IOException {
        List<Path> jars = new ArrayList<>();
        for (String folder : List.of("quarkus", "app", "lib/boot", "lib/main")) {
            try (Stream<Path> files = Files.list(runner.resolveSibling(folder))) {
                files.filter(file -> file.toString().endsWith(".jar")).sorted().forEach(jars::add);
            }
        }
        return jars;
    }

    /** The JVM compares only sizes and times of modification, which an unpacked upgrade could leave as they were. */
    private static String stampOf(List<Path> jars) throws IOException {
        StringBuilder stamp = new StringBuilder();
        for (Path jar : jars) {
            stamp.append(jar).append(((FileTime) Files.getAttribute(jar, "unix:ctime")).toMillis());
        }
        return stamp.toString();
    }

    private static String digest(String text) {
        CRC32C sum = new CRC32C();
        sum.update(text.getBytes(UTF_8));
        return Long.toHexString(sum.getValue());
    }

    private static String joined(Stream<Path> paths) {
        return paths.map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }
}
