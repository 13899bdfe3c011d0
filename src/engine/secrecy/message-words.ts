/** What programs say beside the ordinary words. They keep a failure readable where the task was given a secret. */
const MESSAGE_WORDS = new Set(
  `abort aborted aborting about accept accepted again against agent alert also alter altered another answer append applied apply
  applying archive assert assertion attempt attempted attempting attempts authenticate authenticated authority authorization
  authorized background because being below between binary bind body both broken buffer build busy byte bytes call called
  canceled cancelled certificate certificates chain changes changing character characters chart checking checks checksum child
  clean column commands commit complete completed condition conf configured conflict connected connecting connections contact contain
  container containers contains context continue control convert copied copy copying correct corrupt count creating credential
  credentials curl current currently daemon date deadline decode decrypt defined deleting dependency deployed deployment
  deprecated description destination detail details detected device dial different directive disk doesn don down download downloaded
  downloading driver drop dropped duplicate during each either else emerg encode encoding encountered encrypt encrypted endpoint
  engine entry environment eof errno errors establish established exceeded exception execute executable executed executing
  execution existing exited expecting expired export extra failures fetch field filesystem finish finished first flag folder
  following follows format free full further gateway generate generated generating get getting git give given got grant granted
  groups had handle handshake hash header health healthy helm help here hint hostname how identifier ignore ignored ignoring
  illegal image import imported incompatible incomplete incorrect index information init initialization initialize initialized
  initializing insecure insert install installation installing instance instead insufficient interface internal interrupted
  into isn issuer its job join joined joining json keys killed known kubeadm kubeconfig kubectl kubelet large last later least
  left length limit lines load loaded loading location lock locked logged logging logs long lookup lost made make malformed many
  match matches matching maximum may member memory method migration migrations minimum mismatch modified module more most mount
  mysql mysqld names near need needed needs never next nginx nodes note nothing notice now number occurred offline once one online opening
  openssl order other otherwise over overwrite package packages parameter parameters parse parsing passed passphrase passwords
  pattern peer pending perform permissions pipe plugin pod pods policy pool possible preflight previous print privilege
  privileges problem process processed processing program progress protocol provide provided proxy psql pull pulled pulling
  push pushed python query queue quota range reach reached reading reason receive received recent record records recover
  reference registered registry rejected relation release reload remote removing replaced repository request requested requests
  require requires reset resolution resolve resolved resource resources response restart restarted restore restored retry
  retrying returned revision route row rows rule run runtime same save saved schema script seconds section security see select
  send sent servers services session setting setup short shut shutdown sign signal signature signed since skip skipped skipping
  sock socket some source space specified specify sql ssl stack starting statement stats still stop stopping storage store stored
  stream string subject succeeded successful sudo supplied support supported sure switch table tables tag target task tcp
  template temporarily temporary terminal terminated text than their them then there these they through tls total traceback
  transaction transfer tried trust trying tty unavailable undefined under unhealthy unit unless unpack unreachable unrecognized
  unset unsupported until untrusted up updating upgrade upgraded upload uploaded used using validate validating validation
  variable verification verified verify via volume wait waiting want warn warnings we were what when where whether which will
  within without won work working would writable writing written wrong wrote yaml yet yml you your`.split(/\s+/),
);

export const isMessageWord = (word: string): boolean => MESSAGE_WORDS.has(word.toLowerCase());
