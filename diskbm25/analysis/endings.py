"""How the endings of plain words are spelt for each stemmer. `python -m tools.accents learn` wrote this."""

ENDINGS = {
    "arabic": """
        أداء إجراء إنشاء أعضاء إعطاء إلغاء إلقاء أسماء إنهاء أشياء أوروبا فاجأ لجأ بدأ أبدا عبدا تدأ قرأ أخيرا نشأ أيضا
        خطأ مرفأ ألفا أمريكا أنما وأنا أحيانا ائنا إلينا قرأها أكملها وكأنها اؤها ائها إليها دأوا أسوأ ؤوا أفريقيا
        إيطاليا إسبانيا ألمانيا يئا ائيا زئيا ألعاب أكتب أسلوب أساليب إجراءات فاجآت بدأت نشآت كافآت آلات أدوات لفئات
        آليات لمئات ئيات أصبحت أخذت أضافت ألقت نشئت أحداث إنتاج إخراج إصلاح أصبح إيجاد أعداد بأحد أكد أؤكد أخذ أخبار
        إصدار أسعار أفكار أكبر أكثر آخر آمر أمور أليكس أمراض إسقاط أنواع أربع أسرع أضاف إيقاف ألف إطلاق إغلاق أطلق
        إمكانك قائك إليك ولئك أولئك إدخال إرسال أطفال أشكال أعمال أرسل أفضل أقل أهل أول أقول إسرائيل أحكام أيام إليكم
        ألم ائهم إليهم أقوم ألحان قرآن إيران بشأن الآن إعلان أمان ألوان أحسن أكون ؤون شئون زبائن خائن كائن هائن طمئن
        جئين ئيين ة باه جاه اجأة فجأة نجاة رآة اراة تراه كراه وراه نساه نشأة أعطاه افأة علاه مناه تواه إياه مياه تشابه
        إصابة ته ولاتة ثابتة ثبتة لستة لافتة ؤقتة صامتة مميتة وجه زوجة إعادة إثارة إدارة أسرة نزه أجهزة أربعة إضافة لفقه
        واكه إزالة الإله لله أكمله إقامة أزمة أنظمة وكأنه سكنه لكنه يمكنه كرهه ههه وجوه كروه أصدقائه ملائه لمائة أبنائه
        تعبئة فاجئة توجيه تهدئة جزئة ناشئة خاطئة دافئة تدفئة ترفيه فقيه عليه اعلية بالمئة أهمية إمكانية جنيه تهنئة رؤية
        كروية ئية بيئة بريئة جريئة سيئة طيئة ليئة هيئة أبو جرؤ اطؤ لرأي حتى شتى موتى نثى فاجئ رحى سرحي فصحى ضحى بادئ
        عبادي تدى رتدي حدى إحدى تحدي وحدي مدى حمدي أذى طارئ لقارئ طوارئ كبرى ترى شتري اشترى أجرى خرى أخرى صخري أسرى
        ليسرى قرى بقري فقري ذكرى نرى هنري شورى مغزى الأسى عسى تنسى ننسى موسى عيسى لاشى تماشى خشى نشئ حصى قصى رتضى رضى
        أرضي أمضى وضى خاطئ شاطئ واطئ مخطئ لوسطى أعطى مغطى حظى يدعى سعى لسعي طغى اختفى شفى طفى اطفي منفى بقى متبقي طبقي
        لتقى نلتقي يلتقي تلقى سيقى تعالى قتلى متلئ تجلى على أعلى لعلي أغلى أولى تولى مولى قدامى لحمى مرمى تسمى مسمى يسمى
        عظمى أعمى لعمى موانئ مبنى مثنى أدنى تسنى معنى تمنى انتهى منتهى قهى أنهى فتاوى عاوى كاوى توى تحتوي يحتوي دوى بدوي
        يدوي صوى عوى قوى كوى حلوى هوى ئي حيي يحيى سيئ شيئ
    """,
    "catalan": """
        ça ablanca manca franca enca sca canadà iutadà ícia olicia nicia ancià nià iària iberià lgèria isèria matèria
        síria òria talà ornellà astellà nllà íssima ítima spaña raïna arberà orrerà xerà apità tuïta xàtiva ístic icenç
        orenç venç ocè afè tilè lomé aré sisè setè mitè vostè inquè rquè arque tolí culí sassí íem duïm epèn prèn pretén
        berlín ó ão debò do eo ho lo elló tló oo ro però spero so cessó to xo això èixer ícies olicies àncies àries
        òries anglès vallès íssimes ítimes garès interès ravés adís íssims ítims àmens iós lós clòs rlos uminós epòs
        spòs ïdors aïts eïts òsits uïts guits quits abús tobús lús sús rsus rtús òsit uéssiu
    """,
    "czech": """
        cína očina olína mína onína ština idáta hače hráče očítače avače eče lece rece ebiče řidiče odiče klíče ávce
        opravce týče čině rlíně čtině štině té slete hněte kněte pněte řete erete těte žete vé ách plach pěch upech
        jtěch ích ejich drich asich ých ybych tlačí značí hráči očítači stačí svědčí zhodčí něčí pečí ehčí idiči odiči
        voliči ziříčí hasiči krejčí bočí kočí ročí toči auči ručí vůči uvčí hezčí známí zemí ími asimi omí smí umí ými
        činí tí ečti ičtí měti těti čeští lští nští tští ruští zští ověk tovek ám raham iam nekam nikam ínám jinam znam
        neznám ram írám ačem ečem ičem mínem ětem ím ečím dzim rezim ům bum ndum eum ium zkum imum trum datum rozum ým
        vídeň tupeň íseň oveň hoven noven přízeň lzeň cín očin kolín rlín miň onín zín ého ceho seho ího kabát didát
        andát alát ňat senát rať tarat brat irat srat atrat urat vrat esát ntát čet acet táčet icet ému cemu jemu blemu
        semu ímu zimu činu mínu zínu činou ův ý činy míny čtiny štiny staty
    """,
    "danish": """
        æ ærede ærende café ærlige æne ære ærlig ræn æren ær legaer maer ærer æs æres æns iøs dios løs rlos vøs ræt
        eraet sæt æret ærligt øst
    """,
    "finnish": """
        äntöjä äästöjä yttöjä äköjään eisöjen estöjen yttöjen simmät
    """,
    "french": """
        jà aja nja oja delà oilà améra ée socié dédié tudié fié gnifie blié ablie larié prié itié aïsme oïsme ère
        arrassé ité aite ïcité erdite ellite olite semite uerite duite ïque uniqué yé aye payé rayé sayé bye améras ccès
        décès rocès xcès ées ciés fiés fugiés publiés iliés ariés priés atriés ères ongrès ogrès près opres ités crites
        yés bayes connaît araît eparait èrement èrent ferent herent
    """,
    "hindi": """
        रूँगा रहूँगा
    """,
    "hungarian": """
        ékba óba stoba zoba ggá ákia éka róka soká lanná hajrá ékra utánra ióra lóra ossá hozzá hád salád nád rpád grád
        nyád zzád béd tiéd tnéd onvéd yvéd beszéd mszéd időd kód mód utód izód ődbe őbe vésbé ádé gé éke yermeke kké
        ikke oké zőke mellé tlenné ékére öre core more sé cse zesse kávé övé love özzé míg ékai ókai émái éki eleki teki
        mbák obák cák dák deák gák hák ciák diák giák ják ajak ijak kák olák émák rmák éknak ónak katonák pák órák trák
        urák ssák tsák zsák ták patak btak dtak gadták eladták ndták udták ktak ltak bálták sgálták nálták inaltak
        bolták dolták kolták solták kantak aptak jartak kartak lottak rtottak utottak zottak utak ztak azták rozták
        úzták ovák yák gyak onyak rnyak sszák zzák adék idék ndék rendek jék ejek njek skék zkék alék mlék anék ődnek
        kodnek udnék ékének őknek lnoknek alnék örülnék őnek atnék retnék ssék tsék aték gedték ldték yíték relték
        telték rölték verték ették dettek hettek lettek zettek itték ezték keztek teztek izték rnyék lenzék ozék nszék
        zzék edők idók kodók eók ongók iók hajók salók valók elők polók plók rlók zülők lsók gatók hatók áltatók utatók
        etők ítók titok jtók fotók bartók értők autók esztők evők hívók ezők mzők gozók rzők yzők fiúk ájuk anúk tyúk
        mákkal ékkal nál jnal nnal onal tónál tivál stival óval éllel ömmel nél anel nnel héttel öttél ővel ól óból
        ékéről óról ótól ntúl bám labam dám rágám kám klám illám ullám zlám nám pám nyám tyám zám tném prém csém időm
        ldöm örgöm lölöm onóm átnőm ősöm ltöm üszöm ékában ládban ékban számban ánban óban erdán udán ceán ján amán imán
        jmán lmán zmán óan rtékben őkben őben yedén ején mjén tjén idéken rnyékén oén éppen óképpen szén szín ódon tfőn
        ygón hajón későn tatón tetőn jtón mezőn ó ao mbo co aldo nando ardo eo deó nfo cago cho bio audio rgio rio ngelo
        hello mo somó yomó iano ino anno oo dro tro metró berto enzo épp óképp ókor tükör át ladat idat oldat mondat
        udat that what ijat kat ákat iakat jakat lakat arakat vakat gyakat zakat ékát iókat fotókat mat zámát émát lomát
        ormát umát ymát zmát sánat szédet hét jét vjet edéket rtéket enkét őket noket oroket soket ület kemét llemét
        smét ténet tét zét rdít egít llít nlít zámít tanít pít esít osít szít uszit mánt nánt ránt vánt ént bent cent
        dent gent okkent önként óként lent ment stent vent zent dót ládot ndot ódot rdot deót egőt iót jót ékot skót lót
        zámot nót zenot ipót rót brot krot lsót gatót tatót etőt ítót fotót ttőt utót vót avot olyót zót ért bert cert
        ikert mert óért pert etert stert vert yert lyért szert nehéz óhoz
    """,
    "italian": """
        rà bera ocera sidera fera eggera schera iera glierà mera rmerà enera pera sera sserà atera lettera avera povera
        vizzera eira spira atira icità lità salita olita ulita anità gnità rità ferita merita antità astità vità derò
        idero herò cchero tornerò nterò metterò iverò rirò
    """,
    "lithuanian": """
        ėtinga čia škia ošia čiausia žiausia žia čiąja žiąją škąją ėja ieja žioja ėtoja ška bėta dėta ikėta okėta aimėta
        minėta urėtą sėta čiuota ža ač vč ėje čioje žioje ėjoje žiojoje škoje čiuje škyje ėtyje metyje ške kėlė inėlė
        ūlė žiulė čiame žiame ėme ieme leme ereme treme zeme ėjome ėse cese iese plese anese sinese tnese čiose škose
        čiuose žiuose paruošė iruošė žiate matė imate ratė istatė ustatė dėte plėtė mėte amete imete tmete rėte atėte
        eitė oškite ėjote že čiai škiai ndėliai lėliai inėliai žiai ėjai ėtojai škai ikėtai sėtai sėjį čioji žioji škoji
        ųjį akį ikį tiki okį ukį ykį ndėlį arėlį žiulį ėtimi čiumi nį veni čiasi žiasi anaši lgesį dėmesį nesį ėjosi
        čiuosi repšį čiausi ėjausi ėjusi ėlusi šusi gtųsi iratį ėti ieti tmetį teitį ritį aktį egantį škinti mintį šinti
        čioti ėlioti žioti čiuoti aslaptį utartį kraštį žastį kęsti okestį ręsti kresti ukštį ošti ešbutį jūtį putį
        ūlyti čiui žiui ėjui iejui ėj ėl ael cel gel hel iel pel tel vel čiam ėm iem ėjom mačo čio kalcio škio ndėlio
        čiausio žiausio žio ėjo iejo čiojo žiojo škojo ėtojo ško žo ėtingas čias ąsias ėjas ėjėjas ėtojas škas čiukas
        bėtas dėtas mėtas minėtas isėtas žas ėties ėjęs škės ikėlęs ukėlės mės čiamės kėmės ėjomės tneš šės iatės natės
        čiais žiais ėjais ėtojais škais škis ndėlis inėlis čiulis žiulis ėmis čiomis grįš škasis bėtis dėtis kėtis sėtis
        čiantis žiantis ėjantis žiuotis čytis čiams žiams ėjams bėms lėms mėms nėms sėms tėms vėms čioms čios čiosios
        žiosios škosios žios ėjos škos dėtos inėtos virš čiaus škaus čius lėlius inėlius žius ėjus iejus škus ėlus dėt
        umėt urėt čiant žiant ėjant čiau ėliau žiau ėjau ginčų ių čiu škių ėgėlių inėlių deniu adėsiu lėsiu rėsiu ksiu
        nsiu osiu čiausių žiausių ysiu žiu ėju ieju veju ėtoju ųjų auju čiųjų žiųjų škųjų šku ėtu ietu aketu netu minėtų
        kretu tetu rtėtų
    """,
    "norwegian": """
        begå mgå nngå eblå reslå ppnå dpå npå rpå byrå gså okså nnså tså påstå bestå mstå pstå rstå tstå ivå riva siva
        ærlige ære omité ærte ærlig æren eår går ugar lkår slår pnår sår aesar står ær gaer maer meraer ivaer mgås nngås
        slås stås æs iøs løs rlos oslos nerøs rvøs ærs ært blåst
    """,
    "persian": """
        آسمان آلمان
    """,
    "polish": """
        ą ąca laca raca kolaja ła rdala itala zwala maila hwila za cieszą piszą oszą muszą ć ąc palac prac ec ecieć
        hcieć mieć amiec emiec mnieć tnieć zieć gic blic okolic anic sznic ric tic ść iasc zesc sześć ące eace lace pace
        race orące robię lubię klubie cięcie nięcie wzięcie jęcie ujecie częcie ście afię logię nologie rgię iemię imię
        nomię mpanię zchnię sknię wonię erapię tpię serię torię grę josé eszę apiszę oszę uszę ndusze iusze yszę ących
        wzięli ącymi ącej ł ical nadal medal ndal eal ocial rial teriał wzial jal ncjał ijał okal emal nal kanał ygnał
        finał konał bunał zynał znał ural metal ital kapitał rtal val tiwal czal zczał ail eil ofil ril vil łam łem
        jalem czalem łabym łbym ącym ącego ło ś łaś olas łeś eles oles harles ules łabyś łbyś ów llow rrow łaby łby łoby
        łyby ący lacy racy orący wacy ły mily śmy łyśmy
    """,
    "portuguese": """
        canadá aída uída guida terdã peã manhã emanha ância ência idária iária nária rnaria erária ssária netária itária
        eitaria uária ibéria igéria matéria racanã tnã cristã mãe põe ável ível aíram uíram guiram bém abem ebem ibem
        usalém belém porém mantém contém lguém nguém ão ção aído uído guido quido aídas uídas guidas ências goiás árias
        adarias ães bebês rancês ocês doces landês anês chinês ponês ções uguês ravés graves áveis ãos caos aídos uídos
        guidos íamos ávamos luímos ropôs féu apéu
    """,
    "romanian": """
        că țiunea ția ră rbara acara umpara vara edura igura latura ratura uctura ditura centura eața față omița vița
        ivita nța inanta ionanta santa tanta ză ăsc ând land dinand ție rașele nțele țiile țiunile ățile țiune orașe
        rmanțe ște ției țiunii șii ții atii bații cații dații eații lații nații rații tății ntații uații țiuni oborî și
        ți bucati tati atați nătăți ietăți uitați nvitați cultăți otați rtați ăutați ști știului nțului mântul găm răm
        ăsăm tăm rașelor nțelor țiilor baților tăților eților nților oricât rucât târât oborât omorât mânt nău onau
        răstrău ându
    """,
    "spanish": """
        canadá aída traía abía rabia ebía ibía ecía grecia precia uecia olicía nocía arcía ucía sucia adía cedía ldía
        ndía andia odía todia bardía eía fía mafia gía agia egia orgia urgia ahía jía calía salía valía solía mía amia
        emia imia canía adanía pañía ranía crania enía genia fonía monía remonia ponía ronía iopía ría ecaria undaria
        iaria ciaría laria imaria naria minaría teraria esaria netaria itaria entaria utaria uaria iberia iseria materia
        siria oria eoría goría noría utoría yoría tria iatría etría uria duría tasía oesía resía tía estia ostia uía
        aquia oquia davía vivía olvía movía aerá eberá ecerá nocerá ederá nderá andera lverá irá eira mira pira ntira
        aré pare ware nderé biré eguiré lingüe ebí ibí ubí ocí pedí cidí ndí perdí creí ogí salí raní brí metí entí rtí
        uí aui tegui nqui viví lví oacán racán ían mbian precian ician ncian llian astián ristian atalán lemán zmán arán
        paran abrán drán eberán cerán derán ideran serán verán irán miran piran pitán istán sistan bién ecién sificó
        tificó aidó eído ebió ibió eció precio venció unció noció añadió cedió ecidió pidió ndió erdió cudió ligió rigió
        ogió urgió alió plió rimió umió eunió ompió rumpió ubrió ufrió irió lirio rrió arrio murió tió atio batió sitio
        uió quio vió avio previo livio novio eír aídas abías olicías fías gías egias nomías nías lonias brías drías
        erías serias eorías gorías norías tías stias rquías nicolás jamás demás ndrás odrás enderás uirás detrás uizás
        bebés rancés landés líes aníes uíes japonés nterés ugués pués marqués ravés graves áis íais éis parís aídos
        ábamos íamos mbiamos éramos ésemos
    """,
    "swedish": """
        ejdå jodå leå meå teå begå mgå tergå tgå vgå reslå uppnå tjärna npå propå därpå varpå byrå jaså kaså kså ltså
        påstå östa pstå tstå nivå örråd sråd dtråd ccé mråde eträde iträde nvände rvände café buffé turné alité tänden
        hlén fären rfaren iären tnären itären ntrén östern ebär sådär efär pågår begär mgår ergår tgår åhär thär iär
        eslår ulär ionär nstnär spår ilitär araktär umentär påstår består mstår pstår rstår evär halvår esvär sadör för
        iggör tgör vgör hör teriör njör tumör prenör ernör issör tratör daktör rektör uktör erantör rstör mgås örgås
        lnäs sterås ogräs borås rstås vändes arméns iös dios lös rlos nerös rvös rlät ramåt uppåt fteråt tåndet räket
        läst väst öst kost post
    """,
}
