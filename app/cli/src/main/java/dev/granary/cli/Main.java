package dev.granary.cli;

import dev.granary.cli.backup.BackupCommand;
import dev.granary.cli.backup.RestoreCommand;
import dev.granary.cli.bench.BenchCommand;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.demo.DemoCommand;
import dev.granary.cli.load.LoadCommand;
import dev.granary.cli.server.ServerCommand;
import dev.granary.cli.server.ServiceCommand;
import dev.granary.cli.sql.SqlCommand;
import dev.granary.cli.stage.StageCommand;
import dev.granary.cli.standby.StandbyCommand;
import dev.granary.cli.terminal.Output;
import dev.granary.cli.terminal.Text;
import dev.granary.cli.transport.PartitionCommand;
import dev.granary.cli.transport.RecoverCommand;
import dev.granary.cli.transport.TablespaceCommand;
import dev.granary.client.ClassArchive;
import dev.granary.client.MemoryBudget;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The {@code granary} command. It exits with 0 on success, 1 on a failure and 2 on wrong usage. */
@Command(
        name = "granary",
        description = "An open data warehouse that speaks Oracle's SQL.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        footerHeading = "%nExamples:%n",
        footer = {
            "  granary demo",
            "  granary sql --data ./warehouse",
            "  granary server --data ./warehouse --port 8080",
            "  granary load --help"
        })
public final class Main {
    private static final int FAILURE = 1;
    private static final int BROKEN_PIPE = 141;

    private Main() {}

    public static void main(String[] arguments) {
        CommandLine root = new CommandLine(new Main());
        // Reading a command's annotations is slow, so only the one that is named is read.
        Map<String, Class<?>> commands = commands();
        if (arguments.length > 0 && commands.containsKey(arguments[0])) {
            root.addSubcommand(commands.get(arguments[0]));
        } else {
            commands.values().forEach(root::addSubcommand);
            // It is added here because it needs all the others.
            root.addSubcommand(CompletionCommand.class);
            root.addSubcommand(CommandLine.HelpCommand.class);
        }
        root.setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .registerConverter(MemoryBudget.class, Main::memory)
                .setParameterExceptionHandler((wrong, given) -> reportUsage(wrong))
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure));
        int status = root.execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
        String classList = System.getProperty("granary.class-list");
        if (classList != null) {
            archiveClasses(Path.of(classList), status == 0 && !asksForHelp(root.getParseResult()));
        }
        System.exit(status);
    }

    /** The launcher has the JVM list its classes, for as long as it has no archive of them. */
    private static void archiveClasses(Path list, boolean ranStatements) {
        if (ranStatements) {
            new ClassArchive(Path.of(System.getProperty("granary.class-archive")))
                    .makeFrom(list, System.getProperty("java.class.path"), List.of("-XX:+UseSerialGC", "-Xmx256m"));
        } else {
            list.toFile().delete();
        }
    }

    private static boolean asksForHelp(CommandLine.ParseResult parsed) {
        return parsed.asCommandLineList().stream()
                .anyMatch(command -> command.isUsageHelpRequested() || command.isVersionHelpRequested());
    }

    private static Map<String, Class<?>> commands() {
        Map<String, Class<?>> commands = new LinkedHashMap<>();
        commands.put("demo", DemoCommand.class);
        commands.put("server", ServerCommand.class);
        commands.put("sql", SqlCommand.class);
        commands.put("load", LoadCommand.class);
        commands.put("stage", StageCommand.class);
        commands.put("tablespace", TablespaceCommand.class);
        commands.put("partition", PartitionCommand.class);
        commands.put("recover", RecoverCommand.class);
        commands.put("backup", BackupCommand.class);
        commands.put("restore", RestoreCommand.class);
        commands.put("standby", StandbyCommand.class);
        commands.put("service", ServiceCommand.class);
        commands.put("bench", BenchCommand.class);
        return commands;
    }

    private static MemoryBudget memory(String text) {
        try {
            return MemoryBudget.parse(text);
        } catch (GranaryException wrong) {
            throw new TypeConversionException(wrong.getMessage());
        }
    }

    private static int reportUsage(ParameterException wrong) {
        String command = wrong.getCommandLine().getCommandSpec().qualifiedName();
        String message = String.valueOf(wrong.getMessage()).replaceFirst("^Error: ", "");
        if (wrong instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.isUnknownOption()
                && !wrong.getCommandLine().getSubcommands().isEmpty()) {
            message = "There is no command '%s'"
                    .formatted(unmatched.getUnmatched().get(0));
        }
        System.err.println(Text.printable("granary: %s (see %s --help)".formatted(message, command)));
        return CommandLine.ExitCode.USAGE;
    }

    private static int report(Exception failure) {
        if (failure instanceof Output.ReaderGone) {
            return BROKEN_PIPE;
        }
        // After Ctrl-C the failure is only the echo of the clean-up.
        if (!Cleanup.isExiting()) {
            System.err.println("granary: " + Text.printable(describe(failure)));
        }
        return FAILURE;
    }

    private static String describe(Throwable failure) {
        if (failure instanceof UncheckedIOException wrapper && wrapper.getCause() != null) {
            return describe(wrapper.getCause());
        } else if (failure instanceof NoSuchFileException missing) {
            return missing.getFile() + " does not exist";
        } else if (failure instanceof AccessDeniedException denied) {
            return "No permission to use " + denied.getFile();
        } else if (failure instanceof FileAlreadyExistsException taken) {
            return taken.getFile() + " is in the way";
        } else if (failure instanceof GranaryException || failure instanceof IOException) {
            return String.valueOf(failure.getMessage());
        }
        return "Internal error: " + failure;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Granary " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
